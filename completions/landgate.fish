# Completion of landgate for fish. Where landgate offers nothing, file names are completed.
function __landgate_offer
    set -l before (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set --erase before[1]
    set -l offered (landgate completion fish -- $before "$typed" 2>/dev/null)
    if set --query offered[1]
        printf '%s\n' $offered
    else
        __fish_complete_path "$typed"
    end
end
complete --command landgate --no-files --arguments '(__landgate_offer)'
