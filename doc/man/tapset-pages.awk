# SPDX-License-Identifier: MIT OR GPL-2.0-only
# Writes a man page for each public tapset function: its signature from the tapset, and the rest
# from its section of doc/tapset.md. Fails if a function has no row there.
#
# usage: awk -v folder=FOLDER -v version=VERSION -f tapset-pages.awk TAPSET... doc/tapset.md

function escaped(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	return text ~ /^[.']/ ? "\\&" text : text
}

function roff(text,    label) {
	while (match(text, /\[[^]]*\]\([^)]*\)/)) {
		label = substr(text, RSTART + 1, RLENGTH - 2)
		sub(/\]\(/, " (", label)
		text = substr(text, 1, RSTART - 1) label ")" substr(text, RSTART + RLENGTH)
	}
	text = escaped(text)
	while (sub(/`/, "\\fB", text))
		sub(/`/, "\\fR", text)
	return text
}

function take_function_row(cells,    names, count, i) {
	count = split(cells[2], names, /, `/)
	for (i = 1; i <= count; i++) {
		gsub(/[` ]|\(.*/, "", names[i])
		summary[names[i]] = roff(cells[3])
		section_of[names[i]] = section
	}
}

function take_row(    cells, count, i) {
	count = split($0, cells, / *\| */)
	if (!(2 in heading))
		for (i = 2; i < count; i++)
			heading[i] = cells[i]
	else if (heading[2] == "Function")
		take_function_row(cells)
	else {
		add(".TP\n" roff(cells[2]) "\n" roff(cells[3]) ".")
		for (i = 4; i < count; i++)
			add(heading[i] ": " roff(cells[i]) ".")
	}
}

function add(text) {
	if (new_paragraph && text !~ /^\.TP/)
		text = ".PP\n" text
	new_paragraph = 0
	body[section] = body[section] text "\n"
}

function write_page(name,    page, other, brief) {
	page = folder "/function::" name ".3stap"
	brief = summary[name]
	sub(/(;| \().*/, "", brief)
	print ".TH FUNCTION::" toupper(name) " 3stap \"\" \"Stapwind " version "\" \"Tapset Functions\"" >page
	print ".SH NAME\nfunction::" name " \\- " tolower(substr(brief, 1, 1)) substr(brief, 2) >page
	print ".SH SYNOPSIS\n.B " signature[name] "\n.SH DESCRIPTION\n" summary[name] "." >page
	printf "%s.SH SEE ALSO\n.nh\n.ad l\n", body[section_of[name]] >page
	for (other = 1; other <= function_count; other++)
		if (functions[other] != name && section_of[functions[other]] == section_of[name])
			print ".BR function::" functions[other] " (3stap)," >page
	print ".BR stapwind (1)" >page
	close(page)
}

FILENAME ~ /\.stp$/ {
	if (sub(/^function /, "") && match($0, /^[a-z][a-z_]*/)) {
		functions[++function_count] = substr($0, 1, RLENGTH)
		signature[functions[function_count]] = $0
	}
	next
}

/^```/ { add((in_example = !in_example) ? ".EX" : ".EE"); next }
in_example { add(escaped($0)); next }
/^## / { section = $0; next }
/^$/ { new_paragraph = 1; split("", heading); next }
/^\|-/ { next }
/^\|/ { take_row(); next }
{ add(roff($0)) }

END {
	for (i = 1; i <= function_count; i++) {
		if (!(functions[i] in summary)) {
			print "doc/tapset.md has no row for " functions[i] >"/dev/stderr"
			exit 1
		}
		write_page(functions[i])
	}
}
