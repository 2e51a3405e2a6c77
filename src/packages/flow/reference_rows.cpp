#include "packages/flow/reference_rows.h"

#include <algorithm>
#include <cstring>

#include <boost/unordered/unordered_flat_map.hpp>

#include "plan/meaning.h"
#include "types/exact.h"
#include "types/widths.h"

namespace kontor::packages::flow {
namespace {

const char* address_of(const Vector& vector, std::size_t row) {
  return static_cast<const char*>(vector.values) +
         (vector.constant ? 0 : row) * width_of(vector.layout);
}

// Different keys give different bytes.
std::string_view packed(std::span<const Vector> keys, std::size_t row, std::string& buffer) {
  if (keys.size() == 1 && keys[0].layout == Layout::text) return keys[0].text(row);
  buffer.clear();
  for (const Vector& key : keys) {
    buffer += key.is_null(row) ? '\0' : '\1';
    if (key.is_null(row)) continue;
    // A text's slot starts with its length.
    buffer.append(address_of(key, row),
                  key.layout == Layout::text ? sizeof(std::uint32_t) : width_of(key.layout));
    if (key.layout == Layout::text) buffer += key.text(row);
  }
  return buffer;
}

bool is_one_number(std::span<const Vector> keys) {
  return keys.size() == 1 && keys[0].layout <= Layout::i64;
}

std::string key_name(std::size_t index) { return formatted("?key {}", index); }
std::string value_name(std::size_t index) { return formatted("?value {}", index); }

// The rows with nothing but their keys and values.
Flow with_keys(Run& run, const Flow& rows, const std::vector<plan::Expr>& keys,
               const std::vector<Operand>& values, bool nulls_match) {
  Flow own{rows.relation};
  for (std::size_t i = 0; i < values.size(); ++i) run.put(own, value_name(i), values[i]);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    run.put(own, key_name(i), {keys[i]});
    if (!nulls_match)
      own.relation = plan::filtered(own.relation, negated(is_null(own.at(key_name(i)).value)));
  }
  return own;
}

Flow first_of_each_key(Run& run, Flow rows, std::size_t keys) {
  plan::WindowCall place{{run.binder.column(bigint_type, false), plan::Function::row_number}};
  for (std::size_t i = 0; i < keys; ++i) place.partition.push_back(rows.at(key_name(i)).value);
  const plan::Expr number = plan::reference(place.call.column);
  rows.relation =
      plan::filtered(plan::relation(plan::Window{rows.relation, {place}}), equals(number, 1));
  run.put(rows, "?found", {plan::constant(0, int_type), {Dt::i4}});
  return rows;
}

struct KeptColumn {
  void append(const Vector& from, std::size_t row, Arena& arena) {
    nulls.push_back(from.is_null(row) ? 1 : 0);
    if (from.layout != Layout::text) {
      bytes.append(address_of(from, row), width_of(from.layout));
      return;
    }
    const std::string_view text = from.is_null(row) ? "" : from.text(row);
    const TextSlot slot(text.size() > TextSlot::inline_capacity ? arena.keep(text) : text);
    bytes.append(reinterpret_cast<const char*>(&slot), sizeof slot);
  }

  template <std::size_t Width>
  void gather(const Vector& indexes, const Vector& result, std::size_t rows) const {
    for (std::size_t row = 0; row < rows; ++row) {
      const auto index = static_cast<std::size_t>(indexes.load<std::int32_t>(row));
      if (indexes.is_null(row) || nulls[index] != 0) {
        result.set_null(row);
      } else {
        std::memcpy(static_cast<char*>(result.values) + row * Width, &bytes[index * Width], Width);
      }
    }
  }

  DataType type;
  std::string bytes;
  std::vector<std::uint8_t> nulls;
};

}  // namespace

struct ReferenceRows::Held {
  // Returns false if the key is there already.
  bool insert(std::span<const Vector> keys, std::size_t row, std::string& buffer) {
    if (keys.size() == 1 && keys[0].is_null(row)) {
      if (null_row < 0) null_row = count;
      return null_row == count;
    }
    if (is_one_number(keys)) return by_number.emplace(keys[0].integer(row), count).second;
    const std::string_view key = packed(keys, row, buffer);
    return !by_bytes.contains(key) &&
           by_bytes.emplace(key.empty() ? "" : arena.keep(key), count).second;
  }

  std::int32_t find(std::span<const Vector> keys, std::size_t row, std::string& buffer) const {
    if (keys.size() == 1 && keys[0].is_null(row)) return null_row;
    if (is_one_number(keys)) {
      const auto found = by_number.find(keys[0].integer(row));
      return found == by_number.end() ? -1 : found->second;
    }
    const auto found = by_bytes.find(packed(keys, row, buffer));
    return found == by_bytes.end() ? -1 : found->second;
  }

  Arena arena;
  boost::unordered_flat_map<std::int64_t, std::int32_t> by_number;
  boost::unordered_flat_map<std::string_view, std::int32_t> by_bytes;
  std::int32_t null_row = -1;
  std::int32_t count = 0;
  bool has_duplicates = false;
  std::vector<Type> key_types;
  std::vector<KeptColumn> columns;
  // For an engine that cannot search this memory, the rows stay with it.
  std::optional<Flow> stored;
  bool nulls_match = false;
};

ReferenceRows::ReferenceRows(Run& run, const Flow& rows, const std::vector<plan::Expr>& keys,
                             const std::vector<Operand>& values, bool nulls_match)
    : held_(std::make_unique<Held>()) {
  if (keys.empty()) throw Error(errors::bad_package, "It has no column to look up.");
  for (const plan::Expr& key : keys) held_->key_types.push_back(key->type);
  std::vector<plan::Expr> read = keys;
  for (const Operand& value : values) {
    held_->columns.push_back({value.type});
    read.push_back(value.value);
  }
  lineage = plan::lineage_of(rows.relation, std::span(read).subspan(keys.size()));
  if (!run.runtime.engine->runs_kernels()) {
    held_->nulls_match = nulls_match;
    const Flow all = run.counted(with_keys(run, rows, keys, values, nulls_match));
    held_->stored = run.stored(first_of_each_key(run, all, keys.size()));
    held_->has_duplicates = *held_->stored->count < *all.count;
    return;
  }
  std::string buffer;
  run.read(rows, read, [&](std::span<const Vector> columns, std::size_t count) {
    const std::span<const Vector> own = columns.first(keys.size());
    for (std::size_t row = 0; row < count; ++row) {
      if (!nulls_match && std::ranges::any_of(own, [&](auto& key) { return key.is_null(row); }))
        continue;
      if (!held_->insert(own, row, buffer)) {
        held_->has_duplicates = true;
        continue;
      }
      if (++held_->count == std::numeric_limits<std::int32_t>::max())
        throw Error(errors::limit_exceeded, "It has more than 2 billion rows to look in.");
      for (std::size_t i = 0; i < values.size(); ++i)
        held_->columns[i].append(columns[keys.size() + i], row, held_->arena);
    }
  });
}

ReferenceRows::~ReferenceRows() = default;

plan::Expr ReferenceRows::find(Run& run, Flow& flow, std::vector<plan::Expr> keys) const {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i]->type.is_string()) keys[i] = plan::converted(keys[i], held_->key_types[i]);
  }
  if (const std::optional<Flow>& stored = held_->stored) {
    const plan::Op test = held_->nulls_match ? plan::Op::not_distinct : plan::Op::equal;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = plan::condition(test, {run.add(flow, keys[i]), stored->at(key_name(i)).value});
    }
    flow.relation = plan::relation(plan::Join{plan::JoinKind::left, flow.relation, stored->relation,
                                              plan::condition(plan::Op::all, keys)});
    flow.is_stored = false;
    return stored->at("?found").value;
  }
  const Kernel kernel = [self = shared_from_this()](std::span<const Vector> given,
                                                    const Vector& result, std::size_t rows) {
    std::string buffer;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::int32_t index = self->held_->find(given, row, buffer);
      index < 0 ? result.set_null(row) : result.store(row, index);
    }
  };
  return run.add(flow, run.call(kernel, {"a lookup"}, int_type, std::move(keys), true));
}

Operand ReferenceRows::value(Run& run, std::size_t which, const plan::Expr& index) const {
  if (held_->stored) return held_->stored->at(value_name(which));
  const Kernel kernel = [self = shared_from_this(), which](std::span<const Vector> given,
                                                           const Vector& result, std::size_t rows) {
    const KeptColumn& column = self->held_->columns[which];
    switch (width_of(result.layout)) {
      case 1: return column.gather<1>(given[0], result, rows);
      case 2: return column.gather<2>(given[0], result, rows);
      case 4: return column.gather<4>(given[0], result, rows);
      case 8: return column.gather<8>(given[0], result, rows);
      default: return column.gather<16>(given[0], result, rows);
    }
  };
  const DataType& type = held_->columns.at(which).type;
  return {run.call(kernel, {"a lookup"}, type.held_as(), {index}), type};
}

bool ReferenceRows::has_duplicates() const { return held_->has_duplicates; }

DataType compared_as(const DataType& input, const DataType& reference) {
  const Type ours = input.held_as();
  const Type theirs = reference.held_as();
  const auto is_moment = [](const Type& type) {
    return type.is_temporal() && type.id != TypeId::time && type.id != TypeId::datetimeoffset;
  };
  if (ours == theirs) return input;
  if (is_moment(ours) && is_moment(theirs)) return {.id = Dt::dbtimestamp2, .scale = 7};
  if (!ours.is_number() || !theirs.is_number()) return input;
  if (ours.is_float() || theirs.is_float()) return {Dt::r8};
  return {Dt::numeric, 0, Type::max_precision, std::max(scale_of(ours), scale_of(theirs))};
}

plan::Expr comparable(const Operand& value, const DataType& as) {
  const Type type = as.held_as();
  if (value.value->type == type || (type.is_text() && value.value->type.is_text()))
    return value.value;
  DataType whole = as;
  whole.length = 0;
  return try_convert(value, whole).value;
}

plan::Expr database_key(const Operand& value, const DataType& as, Collation collation) {
  plan::Expr own = comparable(value, as);
  if (own->type.is_text())
    own = plan::converted(own, Type::sized(TypeId::nvarchar, Type::unlimited, collation));
  return plan::key(own, KeyUse::equality);
}

}  // namespace kontor::packages::flow
