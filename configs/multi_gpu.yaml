# accelerate launch --config_file configs/multi_gpu.yaml --num_processes GPUS train.py RECIPE ...
# Flags override these values; docs/training.md has the command for several machines.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_processes: 2  # one for each GPU, counted over all machines
num_machines: 1
machine_rank: 0
rdzv_backend: static
mixed_precision: "no"  # the recipe's `precision` decides
use_cpu: false
