pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
kontor_layer(jobs PUBLIC kontor_packages PRIVATE
  nlohmann_json::nlohmann_json PkgConfig::curl yaml-cpp::yaml-cpp)
kontor_precompile(jobs <session/runtime.h>)
