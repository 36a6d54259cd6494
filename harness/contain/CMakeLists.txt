gf_library(gf_contain gf_base PkgConfig::seccomp)
