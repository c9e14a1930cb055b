"""The multi-level semantic network: Zhou Xianbing, Fan Xiaochao, Ren Ge and Yang Yong, 2021."""
