// The parts that date functions name, and the arithmetic on them. Moments are local ticks.
#pragma once

#include <cstdint>

#include "bind/functions/function.h"
#include "types/date_units.h"

namespace kontor::bind {

// The part that the call's keyword names. Throws error 155 if it names none.
DatePart date_part(const Call& call);

// Throws error 9810 unless the type has the part and `allowed` holds.
void require_part(const Call& call, DatePart part, const Type& type, bool allowed = true);

// An argument as it is if it is a date or time. Text becomes `text_as`, and a number a datetime.
plan::Expr moment_argument(const Call& call, std::size_t index, const Type& text_as);

// `date_first` is 1 for Monday to 7 for Sunday.
int part_value(DatePart part, LocalTime time, int date_first);

// The result may lie outside the calendar. A day that the month lacks becomes its last.
std::int64_t add_parts(DatePart part, std::int64_t count, std::int64_t ticks);

// How many borders of the part lie between two moments. Weeks begin on Sunday here.
Int128 parts_between(DatePart part, std::int64_t start, std::int64_t end);

std::int64_t start_of_part(DatePart part, std::int64_t ticks, int date_first);

}  // namespace kontor::bind
