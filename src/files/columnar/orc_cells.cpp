// ORC, through its own library: Arrow's adapter wraps timestamps outside the years 1678 to 2261.
#include <orc/ColumnPrinter.hh>
#include <orc/OrcFile.hh>

#include "base/installation.h"
#include "files/cells/cell_reader.h"
#include "files/cells/text_buffer.h"
#include "files/columnar/description.h"
#include "files/columnar/library_errors.h"
#include "files/columnar/orc_file.h"
#include "types/calendar.h"

namespace kontor::files {
namespace {

// The library needs the rules of time zones, which a machine may lack and the toolchain has.
const int zone_rules = setenv("TZDIR", installed_file("zoneinfo", KONTOR_ZONE_RULES).c_str(), 0);

class OrcInput final : public orc::InputStream {
 public:
  OrcInput(const SourceFile& file, OnRead on_read)
      : file_(file), bytes_(open_file(file)), on_read_(std::move(on_read)) {}

  std::uint64_t getLength() const override { return file_.size; }
  std::uint64_t getNaturalReadSize() const override { return std::uint64_t{256} << 10; }
  const std::string& getName() const override { return file_.location; }
  void read(void* buffer, std::uint64_t length, std::uint64_t offset) override {
    bytes_->read(offset, {static_cast<char*>(buffer), length});
    const std::uint64_t counted = std::min(length, file_.size - counted_);
    counted_ += counted;
    on_read_(counted);
  }

 private:
  SourceFile file_;
  std::unique_ptr<FileBytes> bytes_;
  OnRead on_read_;
  std::uint64_t counted_ = 0;
};

Cell decimal_cell(const orc::ColumnVectorBatch& batch, std::size_t row, std::string& buffer) {
  const auto cell = [&](Int128 digits, int scale) {
    if (scale < 0 || scale > Type::max_precision) throw orc::ParseError("a scale is invalid");
    return exact_cell(digits, scale, buffer);
  };
  if (const auto* narrow = dynamic_cast<const orc::Decimal64VectorBatch*>(&batch)) {
    return cell(narrow->values[row], narrow->scale);
  }
  const auto& wide = dynamic_cast<const orc::Decimal128VectorBatch&>(batch);
  return cell((Int128{wide.values[row].getHighBits()} << 64) | wide.values[row].getLowBits(),
              wide.scale);
}

class OrcCells final : public CellReader {
 public:
  OrcCells(const SourceFile& file, const OnRead& on_read)
      : file_(open_orc(file, on_read)),
        rows_(file_->createRowReader()),
        batch_(rows_->createRowBatch(1024)) {
    const orc::Type& type = file_->getType();
    for (std::size_t i = 0; i < type.getSubtypeCount(); ++i) keys_.push_back(type.getFieldName(i));
    cells_.resize(keys_.size());
    buffers_.resize(keys_.size());
  }

  const CellRow* next() override {
    return as_format("ORC", [&]() -> const CellRow* {
      while (next_ == batch_->numElements) {
        next_ = 0;
        if (!rows_->next(*batch_)) return nullptr;
      }
      const auto& columns = dynamic_cast<const orc::StructVectorBatch&>(*batch_).fields;
      for (std::size_t i = 0; i < cells_.size(); ++i) {
        cells_[i] = orc_cell(*file_->getType().getSubtype(i), *columns[i], next_, buffers_[i]);
      }
      ++next_;
      row_ = {row_.number + 1, row_.line + 1, cells_};
      return &row_;
    });
  }

  std::span<const std::string> keys() const override { return keys_; }

 private:
  std::unique_ptr<orc::Reader> file_;
  std::unique_ptr<orc::RowReader> rows_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
  std::size_t next_ = 0;
  std::vector<std::string> keys_;
  std::vector<Cell> cells_;
  std::vector<std::string> buffers_;
  CellRow row_;
};

}  // namespace

std::unique_ptr<orc::Reader> open_orc(const SourceFile& file, const OnRead& on_read) {
  auto reader = orc::createReader(std::make_unique<OrcInput>(file, on_read), {});
  if (reader->getType().getKind() != orc::STRUCT) throw orc::ParseError("it has no columns");
  return reader;
}

Type orc_column_type(const orc::Type& type) {
  switch (type.getKind()) {
    case orc::BOOLEAN: return bit_type;
    case orc::BYTE:
    case orc::SHORT: return smallint_type;
    case orc::INT: return int_type;
    case orc::LONG: return bigint_type;
    case orc::FLOAT: return Type::of(TypeId::real);
    case orc::DOUBLE: return float_type;
    case orc::DATE: return date_type;
    case orc::BINARY: return Type::sized(TypeId::varbinary, Type::unlimited);
    case orc::TIMESTAMP:
    case orc::TIMESTAMP_INSTANT: return Type::scaled(TypeId::datetime2, 7);
    case orc::DECIMAL:
      // Hive 0.11 declared no precision, and its values are read with six decimal places.
      if (type.getPrecision() == 0) return Type::decimal(Type::max_precision, 6);
      return Type::decimal(static_cast<int>(type.getPrecision()),
                           static_cast<int>(type.getScale()));
    default: return Type::nvarchar(Type::unlimited);
  }
}

Cell orc_cell(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::size_t row,
              std::string& buffer) {
  if (batch.hasNulls && batch.notNull[row] == 0) return {};
  const orc::TypeKind kind = type.getKind();
  if (kind == orc::DECIMAL) return decimal_cell(batch, row, buffer);
  if (const auto* numbers = dynamic_cast<const orc::LongVectorBatch*>(&batch)) {
    const std::int64_t number = numbers->data[row];
    if (kind == orc::BOOLEAN) return {CellKind::boolean, number != 0 ? "true" : "false"};
    return kind == orc::DATE ? date_cell(number, buffer) : exact_cell(number, 0, buffer);
  }
  if (const auto* texts = dynamic_cast<const orc::StringVectorBatch*>(&batch)) {
    const std::string_view text(texts->data[row], static_cast<std::size_t>(texts->length[row]));
    const bool is_text = kind != orc::BINARY && encoding_fault(text).empty();
    return {is_text ? CellKind::text : CellKind::bytes, text};
  }
  if (const auto* reals = dynamic_cast<const orc::DoubleVectorBatch*>(&batch)) {
    return float_cell(reals->data[row], kind == orc::FLOAT, buffer);
  }
  if (const auto* times = dynamic_cast<const orc::TimestampVectorBatch*>(&batch)) {
    return date_time_cell(
        Int128{times->data[row]} * ticks_per_second + times->nanoseconds[row] / 100, buffer);
  }
  buffer.clear();
  const auto printer = orc::createColumnPrinter(buffer, &type);
  printer->reset(batch);
  printer->printRow(row);
  return {encoding_fault(buffer).empty() ? CellKind::nested : CellKind::bytes, buffer};
}

std::unique_ptr<CellReader> orc_cells(const SourceFile& file, const FileRequest& /*request*/,
                                      const OnRead& on_read) {
  return as_format("ORC", [&] { return std::make_unique<OrcCells>(file, on_read); });
}

std::vector<FileColumn> orc_columns(const SourceFile& file) {
  return as_format("ORC", [&] {
    const auto reader = open_orc(file, [](std::size_t) {});
    const orc::Type& type = reader->getType();
    std::vector<FileColumn> columns;
    columns.reserve(type.getSubtypeCount());
    for (std::size_t i = 0; i < type.getSubtypeCount(); ++i) {
      columns.push_back({type.getFieldName(i), orc_column_type(*type.getSubtype(i))});
    }
    return columns;
  });
}

}  // namespace kontor::files
