// Arrow's arrays of values that are held as spark_type() says, as vectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/engine.h"

namespace arrow {
class Array;
}  // namespace arrow

namespace kontor::engine::spark {

// Room for one batch of rows.
class VectorSet {
 public:
  explicit VectorSet(std::span<const Type> types);

  // Ready to be written.
  std::span<const Vector> cleared();
  std::span<const Vector> vectors() const { return vectors_; }

 private:
  std::vector<Int128> values_;
  std::vector<std::uint64_t> validity_;
  Arena arena_;
  std::vector<Vector> vectors_;
};

// Long text points into the array. Throws if the array's type cannot be that of the vector.
void copy_values(const arrow::Array& array, std::int64_t first, std::size_t count,
                 const Vector& vector);

// Hands over the rows of an Arrow stream, whose columns have these types.
void send_stream(std::string_view stream, std::span<const Type> types, const BatchSink& sink);

}  // namespace kontor::engine::spark
