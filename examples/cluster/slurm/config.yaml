# Add your site's slurm_partition and slurm_account under default-resources if it needs them.
executor: slurm
jobs: 100
latency-wait: 60
rerun-incomplete: true
default-resources:
  mem_mb: 1500
  runtime: 30
