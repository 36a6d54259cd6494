gf_stage(targets/hermes adapter.py)
