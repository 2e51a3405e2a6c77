#include "files/cells/zip_xml.h"

#include <algorithm>
#include <array>
#include <exception>

#include <expat.h>
#include <zip.h>

#include "base/text.h"
#include "base/xml_name.h"
#include "files/delimited.h"
#include "files/file_errors.h"
#include "files/text_stream.h"

namespace kontor::files {
namespace {

Error damaged(std::string_view cause) {
  return {errors::file_unreadable,
          "The file is not a readable xlsx workbook: {}. One that has a password or is in the old "
          "xls format must be saved again as xlsx.",
          cause};
}

}  // namespace

std::string_view XmlHandler::Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == name) return pair[1];
  }
  return {};
}

// Lets libzip read a file that may be remote. No exception may cross it, so one waits here.
class ZipArchive::Source {
 public:
  Source(const SourceFile& file, OnRead on_read)
      : bytes_(open_file(file)), size_(file.size), on_read_(std::move(on_read)) {
    zip_error_init(&error_);
    zip_source_t* source = zip_source_function_create(serve, this, &error_);
    archive.reset(zip_open_from_source(source, ZIP_RDONLY, &error_));
    if (archive) return;
    zip_source_free(source);
    const std::string cause = zip_error_strerror(&error_);
    zip_error_fini(&error_);
    fail(cause);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    if (failure_) std::rethrow_exception(failure_);
    throw damaged(cause);
  }

  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& source = *static_cast<Source*>(self);
    try {
      return source.answer(data, size, command);
    } catch (...) {
      source.failure_ = std::current_exception();
      zip_error_set(&source.error_, ZIP_ER_READ, 0);
      return -1;
    }
  }

  zip_int64_t answer(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_READ:
        return read({static_cast<char*>(data), std::min(size, size_ - offset_)});
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t to = zip_source_seek_compute_offset(offset_, size_, data, size, &error_);
        if (to >= 0) offset_ = static_cast<std::uint64_t>(to);
        return std::min<zip_int64_t>(to, 0);
      }
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = size_;
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return 0;
      case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(offset_);
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&error_, data, size);
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      default: return 0;
    }
  }

  zip_int64_t read(std::span<char> buffer) {
    bytes_->read(offset_, buffer);
    offset_ += buffer.size();
    // The archive's directory is read more than once.
    on_read_(std::min(buffer.size(), size_ - std::min(size_, bytes_read_)));
    bytes_read_ += buffer.size();
    return std::ssize(buffer);
  }

  std::unique_ptr<FileBytes> bytes_;
  std::uint64_t size_;
  OnRead on_read_;
  std::uint64_t offset_ = 0;
  std::uint64_t bytes_read_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;

 public:
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive{nullptr, zip_discard};
};

class ZipArchive::Part final : public XmlPart {
 public:
  Part(Source& source, const std::string& name, XmlHandler& handler)
      : source_(source),
        handler_(handler),
        start_(source.bytes_read()),
        file_(zip_fopen(source.archive.get(), name.c_str(), ZIP_FL_NOCASE), zip_fclose) {
    if (!file_) source.fail(formatted("{}: {}", excerpt(name), zip_strerror(source.archive.get())));
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), call<&Part::open>, call<&Part::close>);
    XML_SetCharacterDataHandler(parser_.get(), call<&Part::text>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), call<&Part::doctype>);
  }

  bool advance() override {
    if (ended_) return false;
    std::array<char, 32768> block;
    const zip_int64_t size = zip_fread(file_.get(), block.data(), block.size());
    if (size < 0) source_.fail(zip_file_strerror(file_.get()));
    ended_ = size == 0;
    expanded_ += static_cast<std::uint64_t>(size);
    check_expansion(source_.bytes_read() - start_, expanded_);
    if (expanded_ - last_tag_ > ReaderTuning().max_row_bytes) {
      throw Error(errors::limit_exceeded, "A cell is longer than {} bytes.",
                  ReaderTuning().max_row_bytes);
    }
    if (XML_Parse(parser_.get(), block.data(), static_cast<int>(size), ended_) != XML_STATUS_OK) {
      if (failure_) std::rethrow_exception(failure_);
      throw damaged(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    }
    return true;
  }

 private:
  template <auto method, typename... Arguments>
  static void call(void* self, Arguments... arguments) {
    auto& part = *static_cast<Part*>(self);
    try {
      if (!part.failure_) (part.*method)(arguments...);
    } catch (...) {
      part.failure_ = std::current_exception();
      XML_StopParser(part.parser_.get(), XML_FALSE);
    }
  }

  void open(const char* name, const char** attributes) {
    constexpr int deepest = 64;
    if (++depth_ > deepest) throw damaged("its elements are nested too deeply");
    last_tag_ = expanded_;
    handler_.open(local_name(name), {attributes});
  }
  void close(const char* name) {
    --depth_;
    handler_.close(local_name(name));
  }
  void text(const char* piece, int size) { handler_.text({piece, static_cast<std::size_t>(size)}); }
  void doctype(const char* /*name*/, const char* /*system*/, const char* /*id*/, int /*subset*/) {
    throw damaged("it has a document type");
  }

  Source& source_;
  XmlHandler& handler_;
  std::uint64_t start_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                       XML_ParserFree};
  std::uint64_t expanded_ = 0;
  std::uint64_t last_tag_ = 0;
  int depth_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

ZipArchive::ZipArchive(const SourceFile& file, OnRead on_read)
    : source_(std::make_unique<Source>(file, std::move(on_read))) {}

ZipArchive::~ZipArchive() = default;

std::unique_ptr<XmlPart> ZipArchive::open(const std::string& name, XmlHandler& handler) {
  return std::make_unique<Part>(*source_, name, handler);
}

void ZipArchive::read(const std::string& name, XmlHandler& handler) {
  const std::unique_ptr<XmlPart> part = open(name, handler);
  while (part->advance()) {
  }
}

}  // namespace kontor::files
