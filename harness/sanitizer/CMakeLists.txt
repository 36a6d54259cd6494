gf_library(gf_sanitizer gf_base)
