gf_library(gf_campaign gf_fuzz gf_tsan PkgConfig::yajl)
