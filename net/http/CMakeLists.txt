rollcall_library(http PUBLIC service PRIVATE Boost::url)
