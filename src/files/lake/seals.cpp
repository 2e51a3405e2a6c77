#include "files/lake/seals.h"

#include <charconv>

#include "files/checksum.h"
#include "files/file_errors.h"

namespace kontor::files::lake {
namespace {

constexpr std::string_view mark = "-crc";

}  // namespace

std::string sealed_name(std::string name, std::uint32_t checksum) {
  name.insert(std::min(name.find('.'), name.size()), formatted("{}{:08x}", mark, checksum));
  return name;
}

void check_seal(const SourceFile& file, const Cancellation& cancellation) {
  const std::string_view name =
      std::string_view(file.location).substr(file.location.rfind('/') + 1);
  const std::size_t at = name.rfind(mark);
  if (at == std::string_view::npos) return;
  const char* digits = name.data() + at + mark.size();
  std::uint32_t expected = 0;
  if (std::from_chars(digits, name.data() + name.size(), expected, 16).ptr - digits != 8) return;
  in_file(file.location, [&] {
    std::uint32_t found = 0;
    const auto add = [&](std::string_view block) {
      cancellation.throw_if_requested();
      found = checksum_of(block, found);
    };
    // Small enough to stay in the processor's cache.
    each_block(*open_file(file), file.size, add, 1 << 18);
    if (found != expected)
      throw Error(errors::file_unreadable,
                  "The file is damaged: its checksum is wrong. Restore a backup.");
  });
}

}  // namespace kontor::files::lake
