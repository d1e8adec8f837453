# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for oprof and its other names. Commands, options and events come
# from the program itself, so they are always those of the installed one.

# _oprof_offer WORD...: complete the last item of a list with commas.
_oprof_offer()
{
	local earlier=

	[[ $cur != *,* ]] || earlier=${cur%,*},
	mapfile -t COMPREPLY < <(compgen -P "$earlier" -W "$*" -- "${cur##*,}")
}

_oprof_commands()
{
	"$1" --help 2>/dev/null | sed -n '/^Examples/q; s/^  \([a-z-]*\) .*/\1/p'
}

_oprof_options()
{
	"$@" --help 2>&1 | sed '/^Examples/q' | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*'
}

_oprof_events()
{
	oprof list 2>/dev/null | grep -oE '^[A-Za-z][A-Za-z0-9_.-]*'
}

# _oprof_value COMMAND OPTION: fails if there is nothing to know of the option's value.
_oprof_value()
{
	case $1:$2 in
	*:-e | *:--event)
		[[ $1:$2 != op[ra]*:-e ]] || return
		_oprof_offer "$(_oprof_events)"
		;;
	report:-b | diff:-b | timeline:-b | *:--by)
		_oprof_offer function line image command thread cpu cgroup unit container ;;
	report:-s | report:--sort)
		_oprof_offer self total name ratio ;;
	export:-f | export:--format)
		_oprof_offer flamegraph folded pprof speedscope firefox llvm-sample ;;
	record:--call-graph | start:--call-graph | top:--call-graph)
		_oprof_offer dwarf fp ;;
	record:--runtime-setup)
		_oprof_offer command all none ;;
	*:--runtime-frames)
		_oprof_offer auto show hide ;;
	opcontrol:--separate)
		_oprof_offer none lib kernel thread cpu all ;;
	*:--separate)
		_oprof_offer thread cpu cgroup ;;
	record:-u | start:-u | top:-u | *:--uid)
		_oprof_offer "$(compgen -u)" ;;
	*:--instance)
		_oprof_offer / new "$(ls /dev/oprofile/instances 2>/dev/null)" ;;
	*:--cpu-type)
		_oprof_offer "$(oprof list --cpu-types 2>/dev/null | grep -oE '^[^ ]+/[^ ]+')" ;;
	record:-p | stat:-p | start:-p | top:-p | *:--pid)
		_oprof_offer "$(cd /proc && echo [0-9]*)" ;;
	*:--sysroot | *:--image-path | *:--search-dirs | *:--session-dir | *:--cgroup)
		_filedir -d ;;
	*:-i | *:--input | *:-o | *:--output | *:--vmlinux | *:--unwind-tables)
		_filedir ;;
	*)
		return 1 ;;
	esac
}

_oprof()
{
	local cur prev words cword split command=${1##*/} run=("$1") i

	_init_completion -s || return
	if [[ $command == oprof ]]; then
		if [[ $cword == 1 || ${words[1]} == help ]]; then
			_oprof_offer "$(_oprof_commands "$1")"
			return
		fi
		command=${words[1]}
		run+=("$command")
	fi

	for ((i = 2; i < cword; i++)); do
		if [[ $command =~ ^(record|stat|top)$ && ${words[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	if [[ $prev == --color && $split == true ]]; then
		_oprof_offer auto always never
	elif _oprof_value "$command" "$prev" || [[ $split == true ]]; then
		return
	elif [[ $cur == -* ]]; then
		_oprof_offer --help "$(_oprof_options "${run[@]}")"
	elif [[ $command == list || $command == encode || $command == ophelp ]]; then
		_oprof_offer "$(_oprof_events)"
	else
		_filedir
	fi
}

complete -F _oprof oprof opcontrol ophelp opreport opannotate opgprof operf ocount oparchive
