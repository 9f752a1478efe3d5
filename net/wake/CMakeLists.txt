rollcall_library(wake PUBLIC service PRIVATE OpenSSL::SSL)
