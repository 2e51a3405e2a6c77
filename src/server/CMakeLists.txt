kontor_layer(server PUBLIC kontor_jobs PRIVATE OpenSSL::SSL simdutf::simdutf)
