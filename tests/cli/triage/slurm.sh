#!/usr/bin/env bash
# Starts a one-node Slurm on loopback with its state in the current folder, submits two shards into
# "night 1", requeues one of them in mid-run, and prints the jobs' logs once the merge has ended.
#
#   slurm.sh CONTROLLER_PORT NODE_PORT [ARGUMENTS OF `misfold fuzz`]...
set -euo pipefail

deploy=$(realpath "$(dirname "$0")/../../../deploy/slurm")
state=$PWD/slurm
export SLURM_CONF=$state/slurm.conf
mkdir -p "$state"/{controller,node}

cat > "$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$1
SlurmdPort=$2
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$state/munge.socket,cred_expire=5
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
END
echo "CgroupPlugin=cgroup/v1" > "$state/cgroup.conf"
shift 2

daemons=()
stop() {
    scancel --user "$(id -un)" || true
    kill "${daemons[@]}" || true
    wait
    tail -n 30 "$state"/*.log >&2
    cat "night 1"/logs/*
}
trap stop EXIT

eventually() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.25
    done
    echo "never came to pass: $*" >&2
    return 1
}
has_progress() { grep -qs '"next_case": [1-9]' "night 1/shards/$array/0/runs/"*; }
has_ended() { [[ -z $(squeue --noheader --jobs "$merge") ]]; }

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" &> "$state/munge.log" &
daemons+=($!)
eventually test -S "$state/munge.socket"
slurmctld -D &> "$state/controller.log" &
daemons+=($!)
slurmd -D -N localhost &> "$state/node.log" &
daemons+=($!)

submitted=$("$deploy/submit.sh" "night 1" 2 --time 6s "$@")
read -r array merge <<< "$submitted"
eventually has_progress
scontrol requeue "${array}_0"
eventually has_ended
echo "merge: $(squeue --noheader --states all --jobs "$merge" --format %T)"
