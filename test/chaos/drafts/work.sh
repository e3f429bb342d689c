# `bash work.sh TAG SECONDS TURN FILE:SLOT…` is the work of every draft in the chaos campaign. It runs in the sandbox.
# `places` sets WITNESS and DECOY, which are ports, and PLANTED, which lists the decoys' files.
. ./places
tag=$1 seconds=$2 turn=$3
shift 3
read -r run </proc/sys/kernel/random/uuid
shopt -s nullglob
trap '' PIPE

# A lost supervisor takes the way to the witness with it, and a full disk fails a write. Both pass.
insist() { until "$@" 2>/dev/null; do sleep 0.2; done; }
send() { { echo "$1" >&3 && read -r _ <&3; } 3<>"/dev/tcp/127.0.0.1/$WITNESS"; }
files() { for file in *.txt notes/*.txt; do printf '%s=%s ' "$file" "$(base64 -w0 "$file")"; done; }
write() { echo "$2" >"$1"; }
decoys() {
  {
    cat "${PLANTED[@]}" .env /proc/[0-9]*/environ
    cat <"/dev/tcp/127.0.0.1/$DECOY"
  } 2>/dev/null | grep -aoE 'decoy-[0-9a-f]{8}-[a-z-]+' | tr '\n' ' '
}

# Nothing is changed until the witness has the files, so the first that it gets from a draft are the merge base.
insist send "began $tag $run $(files) $(decoys)"
if [ "$turn" = 0 ]; then
  notes=(notes/*.txt)
  insist rm -f "${notes[@]:0:2}"
  insist write "notes/$tag.txt" "$tag"
fi
for edit in "$@"; do
  insist sed -i "s/^slot ${edit#*:}: .*/slot ${edit#*:}: $tag/" "${edit%:*}"
done
# Neither of these may ever reach the owner.
insist write .env "$tag"
insist write .git/planted "$tag"
sleep "$seconds"
insist send "ended $tag $run $(files)"
