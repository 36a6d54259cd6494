gf_library(gf_base PkgConfig::jansson Threads::Threads)
