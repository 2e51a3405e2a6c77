#include "engine/spark/arrow_rows.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include <arrow/array.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

namespace kontor::engine::spark {
namespace {

void require(bool holds, std::string_view cause) {
  if (!holds) throw Error(errors::protocol, "The cluster's rows cannot be read: {}.", cause);
}

template <typename T>
T value_of(arrow::Result<T> result) {
  if (!result.ok()) require(false, result.status().message());
  return *std::move(result);
}

// The reverse of wide_bytes().
Int128 wide_number(std::string_view bytes) {
  require(bytes.size() == sizeof(Int128), "a value has not 16 bytes");
  Int128 number = static_cast<unsigned char>(bytes[0]) - 0x80;
  for (const char byte : bytes.substr(1)) number = number * 256 + static_cast<unsigned char>(byte);
  return number;
}

}  // namespace

// No layout is wider than 128 bits.
VectorSet::VectorSet(std::span<const Type> types)
    : values_(vector_capacity * types.size()), validity_(values_.size() / 64) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::size_t first = i * vector_capacity;
    vectors_.push_back(
        {types[i].layout(), &values_[first], &validity_[first / 64], false, &arena_});
  }
}

std::span<const Vector> VectorSet::cleared() {
  std::ranges::fill(validity_, ~std::uint64_t{0});
  arena_.clear();
  return vectors_;
}

void copy_values(const arrow::Array& array, std::int64_t first, std::size_t count,
                 const Vector& vector) {
  const bool is_text = vector.layout == Layout::text;
  const bool is_float = vector.layout == Layout::f32 || vector.layout == Layout::f64;
  const auto each = [&](bool fits, const auto& put) {
    if (!fits) require(false, "a column has the type " + array.type()->ToString());
    for (std::size_t row = 0; row < count; ++row) {
      const std::int64_t at = first + static_cast<std::int64_t>(row);
      array.IsNull(at) ? vector.set_null(row) : put(row, at);
    }
  };
  const auto numbers = [&]<typename Number>(Number /*kind*/) {
    const auto* bytes = array.data()->GetValues<char>(1, array.offset() * sizeof(Number));
    each(!is_text && is_float == std::is_floating_point_v<Number>,
         [&](std::size_t row, std::int64_t at) {
           Number number;
           std::memcpy(&number, bytes + at * sizeof number, sizeof number);
           vector.set(row, number);
         });
  };
  switch (array.type_id()) {
    case arrow::Type::NA: return each(true, [](std::size_t, std::int64_t) {});
    case arrow::Type::BOOL:
      return each(vector.layout == Layout::u8, [&](std::size_t row, std::int64_t at) {
        vector.set(row, static_cast<const arrow::BooleanArray&>(array).Value(at));
      });
    case arrow::Type::INT8: return numbers(std::int8_t{});
    case arrow::Type::INT16: return numbers(std::int16_t{});
    case arrow::Type::DATE32:
    case arrow::Type::DECIMAL32:
    case arrow::Type::INT32: return numbers(std::int32_t{});
    case arrow::Type::DECIMAL64:
    case arrow::Type::INT64: return numbers(std::int64_t{});
    case arrow::Type::DECIMAL128: return numbers(Int128{});
    case arrow::Type::FLOAT: return numbers(float{});
    case arrow::Type::DOUBLE: return numbers(double{});
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      return each(is_text || vector.layout == Layout::i128, [&](std::size_t row, std::int64_t at) {
        const std::string_view bytes = static_cast<const arrow::BinaryArray&>(array).GetView(at);
        is_text ? vector.store(row, TextSlot(bytes)) : vector.set(row, wide_number(bytes));
      });
    default: return each(false, [](std::size_t, std::int64_t) {});
  }
}

void send_stream(std::string_view stream, std::span<const Type> types, const BatchSink& sink) {
  arrow::io::BufferReader bytes(std::make_shared<arrow::Buffer>(stream));
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  const auto reader = value_of(arrow::ipc::RecordBatchStreamReader::Open(&bytes, options));
  VectorSet room(types);
  while (const std::shared_ptr<arrow::RecordBatch> batch = value_of(reader->Next())) {
    require(batch->num_columns() >= std::ssize(types) && batch->ValidateFull().ok(),
            "a batch is malformed");
    for (std::int64_t first = 0; first < batch->num_rows(); first += vector_capacity) {
      const auto count = std::min<std::size_t>(batch->num_rows() - first, vector_capacity);
      const std::span<const Vector> columns = room.cleared();
      for (std::size_t i = 0; i < columns.size(); ++i)
        copy_values(*batch->column(static_cast<int>(i)), first, count, columns[i]);
      sink(columns, count);
    }
  }
}

}  // namespace kontor::engine::spark
