// Dates and times, as types/calendar.h has them. Ticks are a BIGINT.
#pragma once

#include <optional>

#include "engine/spark/sql/terms.h"
#include "types/parsing.h"

namespace kontor::engine::spark {

// On the value's own clock. A time lies on 1900-01-01.
Sql local_ticks(const Term& moment);
Sql utc_ticks(const Term& moment);
// In minutes.
Sql offset_of(const Term& moment);

Sql date_of_ticks(const Sql& ticks);
Sql ticks_of_date(const Sql& date);
// The count of a unit within the next larger one, as an INT.
Sql part_of_ticks(const Sql& ticks, std::int64_t unit, std::int64_t larger_unit);
Sql to_milliseconds(const Sql& ticks);
// The 300ths of a second since 1900-01-01, and the way back, or NULL.
Sql steps_since_1900(const Sql& ticks);
Sql held_after_steps(const Sql& steps, const Type& type);

// Local ticks as a value of the type: rounded, and NULL outside its range.
Sql held_as(const Sql& ticks, const Type& type, const Sql& offset = "0");
// NULL outside the years 1 to 9999.
Sql valid_ticks(const Sql& ticks);
Sql valid_date(const Sql& date);
// Both are NULL outside those years. The count is a BIGINT or an INT.
Sql days_after(const Sql& date, const Sql& days);
Sql months_after(const Sql& date, const Sql& months);
// NULL if there is no such date.
Sql date_from_parts(const Sql& year, const Sql& month, const Sql& day);

// As Spark's TIMESTAMP, which has whole microseconds, and back.
Sql as_timestamp(const Sql& ticks);
Sql ticks_of_timestamp(const Sql& timestamp);

// As CONVERT writes it.
Sql moment_text(const Term& moment, std::optional<int> style);
Sql offset_text(const Sql& minutes);

}  // namespace kontor::engine::spark
