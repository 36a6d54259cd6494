gf_library(gf_tsan gf_triage)
