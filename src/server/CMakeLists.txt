kontor_layer(server PUBLIC kontor_jobs PRIVATE OpenSSL::SSL PkgConfig::zip simdutf::simdutf)
include(http/embed.cmake)
