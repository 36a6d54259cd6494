gf_library(gf_export gf_model)
