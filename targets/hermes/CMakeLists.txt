gf_stage(targets/hermes adapter.py sandbox_stand_ins.py)
