gf_part(gf_alarms FOLDERS alarms USES gf_base)
gf_library(gf_tsan gf_search)
