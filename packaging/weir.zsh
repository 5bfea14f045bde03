#compdef weir
local program=${${commands[$words[1]]:-$words[1]}:A}
local -a offered=(${(f)"$($program:h:h/libexec/weir/complete $program $words[2,CURRENT-1])"})
[[ $PREFIX == -* ]] || offered=(${offered:#-*})
compadd -a offered || _files
