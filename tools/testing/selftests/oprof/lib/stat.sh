# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# For guest tests of "oprof stat" and ocount.

# count ARGUMENT...: the counts go to the file "counts".
count()
{
	oprof stat --csv -o counts "$@"
	cat counts
}

# value EVENT COLUMN [KIND]: from each of that event's rows in "counts".
value()
{
	awk -F , -v event="$1" -v column="$2" -v kind="${3:-total}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$at["event"] == event && $at["kind"] == kind { print $at[column] }' counts
}

add_up()
{
	awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# between LOW HIGH WHAT FOUND
between()
{
	awk -v low="$1" -v high="$2" -v found="$4" \
		'BEGIN { exit !(found != "" && found >= low && found <= high) }' ||
		fail "$3 is '$4', not from $1 to $2"
}
