function __weir_offers
    set -l words (commandline -opc)
    set -l program (realpath (command -s $words[1]))
    set -l complete (dirname $program)/../libexec/weir/complete
    $complete $program $words[2..]
end
complete -c weir -a '(__weir_offers)'
