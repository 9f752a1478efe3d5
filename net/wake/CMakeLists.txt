rollcall_library(wake PUBLIC service client PRIVATE OpenSSL::SSL)
