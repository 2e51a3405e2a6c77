// Conversions between SSIS's types, as plan expressions that report what goes wrong and never
// raise.
#pragma once

#include "packages/values/data_type.h"
#include "plan/faults.h"

namespace kontor::packages {

using plan::Fault;

struct Attempt {
  // NULL after an error, and shortened after a truncation.
  plan::Expr value;
  // For an attempt that can fail: gives the Fault as a tinyint that is never NULL. It is passed a
  // reference to the value, so that the work is done again only for rows that may have failed.
  std::function<plan::Expr(const plan::Expr& value)> fault;
};

struct ConversionRules {
  // Windows's number for it. It governs numbers and dates in text.
  int locale = 1033;
  bool fast_parse = false;
};

// As the Data Conversion component and flat files do it. Throws if SSIS has no such conversion.
Attempt try_convert(const Operand& from, const DataType& to, const ConversionRules& rules = {});

bool is_convertible(const DataType& from, const DataType& to);

// "is negative", "overflows": what follows a value in a message.
std::string_view describe(Fault fault);

// One value. Throws for any fault, with the value in the message.
Value convert(const Datum& from, const DataType& to, const ConversionRules& rules = {});

// For a value of any type of T-SQL. It cannot fail.
Operand from_sql(const plan::Expr& value);
Datum from_sql(const Value& value, const Type& type);
// As a parameter or a column for a database: text takes the collation, and DT_DBTIMESTAMP and
// DT_DATE become datetime2(7).
plan::Expr to_sql(const Operand& operand, Collation collation);

}  // namespace kontor::packages
