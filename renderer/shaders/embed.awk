# Turns the shaders named as arguments into one C file, with their includes expanded once each.
# An include names its file from the folder shaders/. Run it in the top folder of the source.
# Each #line carries a file number, which the table at the end of the output explains.
# With -v plain=1 it prints the GLSL instead, for the linter.
#
# The lines between "#for FACTOR" or "#for MAP" and "#end" are repeated for each such row of
# protocol/material_table.h, with each @word@ that read_material_table knows filled in.

function emit(text) {
    if (plain) {
        print text
        return
    }
    gsub(/[\\"]/, "\\\\&", text)
    print "     \"" text "\\n\""
}

function fail(message) {
    print message > "/dev/stderr"
    exit 1
}

function read_material_table(path,    text, status, word, row, floats) {
    while ((status = getline text < path) > 0) {
        if (text !~ /^ +(FACTOR|MAP)\(/)
            continue
        split(text, word, /[ (,]+/)
        row = word[2] SUBSEP (++rows[word[2]])
        words[row, "name"] = word[4]
        if (word[2] == "MAP") {
            words[row, "slot"] = word[3]
            words[row, "define"] = word[5]
            words[row, "index"] = rows["MAP"] - 1
        } else {
            floats = word[3] == "NUMBER" ? 1 : length(word[3])
            words[row, "kind"] = word[3]
            words[row, "type"] = floats == 1 ? "float" : "vec" floats
            words[row, "first"] = totals["FACTOR_FLOATS"] + 0
            totals["FACTOR_FLOATS"] += floats
        }
    }
    if (status < 0)
        fail("cannot read " path)
    totals["MAP_COUNT"] = rows["MAP"]
    close(path)
}

function fill_in(text, row,    word) {
    while (match(text, /@[A-Za-z_]+@/)) {
        word = substr(text, RSTART + 1, RLENGTH - 2)
        if (!(word in totals) && !((row, word) in words))
            fail("unknown word in: " text)
        sub(/@[A-Za-z_]+@/, word in totals ? totals[word] : words[row, word], text)
    }
    return text
}

# Reads up to "#end" and repeats it. Returns the number of lines read.
function repeat(path, table,    body, count, text, row, i) {
    while ((getline text < path) > 0 && text != "#end") {
        sub(/ *\/\/.*/, "", text)
        body[++count] = text
    }
    for (row = 1; row <= rows[table]; row++)
        for (i = 1; i <= count; i++)
            emit(fill_in(body[i], table SUBSEP row))
    return count + 1
}

function expand(folder, name,    path, text, line, status, included) {
    if (name in seen)
        return
    seen[name] = 1
    if (!(name in number))
        names[number[name] = ++name_count] = name
    path = folder name
    emit("#line 1 " number[name])
    while ((status = getline text < path) > 0) {
        line++
        if (text ~ /^#include "/) {
            split(text, included, "\"")
            expand(folder, included[2])
            emit("#line " (line + 1) " " number[name])
        } else if (text ~ /^#for (FACTOR|MAP)$/) {
            line += repeat(path, substr(text, 6))
            emit("#line " (line + 1) " " number[name])
        } else {
            sub(/ *\/\/.*/, "", text)
            emit(fill_in(text))
        }
    }
    if (status < 0)
        fail("cannot read " path)
    close(path)
}

BEGIN {
    read_material_table("protocol/material_table.h")
    if (!plain)
        print "#include \"renderer/gl/program.h\"\n\nconst struct shader_source shader_sources[] = {"
    for (argument = 1; argument < ARGC; argument++) {
        base = ARGV[argument]
        sub(/.*\//, "", base)
        if (base !~ /\.(vert|frag|comp)\.glsl$/)
            continue
        if (!plain)
            print "    {\"" substr(base, 1, length(base) - 5) "\","
        split("", seen)
        match(ARGV[argument], /^.*shaders\//)
        directory = substr(ARGV[argument], 1, RLENGTH)
        expand(directory, "prelude.glsl")
        expand(directory, substr(ARGV[argument], length(directory) + 1))
        if (!plain)
            print "    },"
    }
    if (!plain) {
        print "    {0},\n};\n\nconst char *const shader_file_names[] = {\n    \"the defines\","
        for (n = 1; n <= name_count; n++)
            print "    \"" names[n] "\","
        print "    0,\n};"
    }
}
