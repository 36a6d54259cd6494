gf_library(gf_reports gf_base m)
