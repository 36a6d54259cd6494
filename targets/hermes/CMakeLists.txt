gf_stage(targets/hermes adapter.py agent_stand_ins.py loaded_checkout.py sandbox_stand_ins.py
         session_kernels.py)
