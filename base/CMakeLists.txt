gf_library(gf_base PkgConfig::jansson Threads::Threads)
gf_part(gf_yaml FOLDERS yaml USES gf_base PkgConfig::yaml)
