#!/usr/bin/env bash
# Runs the workflow on a throw-away one-node Slurm, kills one job, and checks that the rerun redoes
# only that. Run it as root, with lrtag and snakemake on the PATH and Debian's slurmctld, slurmd,
# slurm-client and munge. The daemons live in a network namespace that has only loopback.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
[[ ${1-} == inside ]] || exec unshare --net --uts --mount bash "$here/try-slurm.sh" inside

work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}" 2> /dev/null || true; wait; rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # without a second address, Slurm's lookups fail

# The job-step plugin drops SLURM_CONF, so the file goes to its usual place, in this namespace only.
mount -t tmpfs tmpfs /etc/slurm
mkdir state spool
cat > /etc/slurm/slurm.conf << END
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MinJobAge=600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
END
mungekey --create --keyfile munge.key
munged --foreground --key-file munge.key --socket "$work/munge.socket" --pid-file munge.pid \
  --seed-file munge.seed --force 2> munge.log &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
  "$daemon" -D 2> "$daemon.log" &
  daemons+=($!)
done
timeout 60 bash -c 'until sinfo -h -o %t 2> /dev/null | grep -q idle; do sleep 1; done'

run() {
  snakemake -s "$here/Snakefile" --profile "$here/slurm" --config shards=2 threads=1 --keep-going \
    --slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 2 \
    --latency-wait 5
}

run 2> first.log &
first=$!
timeout 200 bash -c 'until grep -qs Training results/afrikaans/build.log; do sleep 0.2; done'
scancel "$(squeue -h -o '%i %k' | awk '$2 == "rule_build_wildcards_afrikaans" { print $1 }')"
if wait "$first"; then
  echo "The killed job went unnoticed." >&2
  exit 1
fi
[[ ! -e results/afrikaans/model.lrtag && ! -e results/scores.tsv ]]
finished=$(stat -c %y results/afrikaans-translated/{model.lrtag,score.json})

run 2> second.log || { cat second.log >&2; exit 1; }
[[ $finished == "$(stat -c %y results/afrikaans-translated/{model.lrtag,score.json})" ]]
lrtag tag -m results/afrikaans/model.lrtag "$here/../afrikaans/raw.txt" \
  | cmp - results/afrikaans/corpus.conllu
cat results/scores.tsv
echo "The rerun redid only the killed job and what depends on it."
