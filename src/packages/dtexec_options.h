// The options of Microsoft's dtexec, as the command line and a job's step give them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "packages/request.h"

namespace kontor::packages {

// Gives the text of a file that /CommandFile names.
using CommandFiles = std::function<std::string(const std::string& file)>;

// Returns false if they ask for help. Throws for a wrong call, without showing a value.
bool apply_dtexec_options(std::vector<std::string> words, const CommandFiles& read_file,
                          Request& request);

std::string dtexec_help();

}  // namespace kontor::packages
