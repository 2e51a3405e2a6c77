// What Kontor's command line and its server say to each other, through the socket in the
// warehouse's folder. Whoever can reach that is the administrator, so nobody signs in.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "jobs/build/build.h"
#include "packages/request.h"
#include "server/bytes.h"
#include "server/stream.h"
#include "session/session.h"

namespace kontor::server::local {

using Reader = ByteReader<std::endian::native>;
using Writer = ByteWriter<std::endian::native>;

enum class Frame : char {
  // From the command.
  open = 'O',
  run = 'R',
  back_up = 'B',

  package = 'K',
  build = 'L',
  cancel = 'C',
  // On a connection of its own, and answered in kind.
  progress = 'P',
  // From the server.
  columns = 'T',
  rows = 'D',
  end_of_result = 'Z',
  count = 'N',
  message = 'M',
  error = 'E',
  // A package's exit code.
  exit = 'Q',
  // Ends every answer: whether it succeeded, the session's number, its database, and whether a
  // transaction is open.
  done = 'X',
};

void send(Stream& stream, Frame kind, const Writer& body = {});
Frame receive(Stream& stream, std::string& body);

void put_text(Writer& out, std::string_view text);
std::string read_text(Reader& reader);

// Throws unless the other end is the same version of Kontor.
void put_options(Writer& out, const session::SessionOptions& options);
session::SessionOptions read_options(Reader& reader);

void put_request(Writer& out, const packages::Request& request);
packages::Request read_request(Reader& reader);

void put_build(Writer& out, const jobs::BuildRequest& request);
jobs::BuildRequest read_build(Reader& reader);

void put_error(Writer& out, const Error& error);
Error read_error(Reader& reader);

void put_columns(Writer& out, std::span<const session::ResultColumn> columns);
std::vector<session::ResultColumn> read_columns(Reader& reader);

// At most vector_capacity rows.
void put_rows(Writer& out, std::span<const Vector> columns, std::size_t count);
void read_rows(Reader& reader, std::span<const session::ResultColumn> columns,
               session::Output& output);

}  // namespace kontor::server::local
