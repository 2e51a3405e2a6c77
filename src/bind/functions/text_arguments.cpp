#include "bind/functions/text_arguments.h"

#include <limits>

#include "base/text.h"
#include "bind/coercion.h"
#include "plan/meaning.h"

namespace kontor::bind {

Texts text_arguments(const Call& call, std::size_t count) {
  Texts texts{{}, Type::varchar(Type::unlimited)};
  for (std::size_t i = 0; i < count; ++i) {
    texts.values.push_back(call.text(i));
    if (call.type(i).is_unicode()) texts.type.id = TypeId::nvarchar;
  }
  texts.type.collation = common_collation(texts.values);
  return texts;
}

plan::Expr searching(const plan::Expr& call, const Type& type) {
  return plan::with_meaning(call, [&](plan::Meaning& meaning) { meaning.compared_as = type; });
}

std::optional<std::int64_t> known_integer(const plan::Expr& expression) {
  const Value* value = expression->constant();
  if (value == nullptr || value->is_null() || !expression->type.is_integer()) return std::nullopt;
  return value->integer();
}

Type resized(const Type& type, const Type& source, std::int64_t length) {
  return varying(
      type, source.length == Type::unlimited ? Type::unlimited : std::max<std::int64_t>(length, 1));
}

Type position_type(const Type& text) {
  return text.length == Type::unlimited ? bigint_type : int_type;
}

std::string_view fitted(std::string_view text, const Type& type) {
  const auto length = static_cast<std::size_t>(type.length);
  if (type.length == Type::unlimited || text.size() <= length) return text;
  return type.is_binary() ? text.substr(0, length) : utf16_prefix(text, length);
}

void check_text_size(std::size_t bytes) {
  constexpr std::size_t most = std::numeric_limits<std::int32_t>::max();
  if (bytes > most) {
    throw Error(7119, "Attempting to grow LOB beyond maximum allowed size of {} bytes.", most);
  }
}

}  // namespace kontor::bind
