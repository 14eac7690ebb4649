/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * With -gsplit-dwarf, a program keeps only a skeleton of each compilation unit, and the rest is in
 * a .dwo file. A package, PROGRAM.dwp, holds all the .dwo files of a program, with an index by the
 * id that each shares with its skeleton. This reads the packages of DWARF 5, and GNU's for DWARF 4.
 *
 * libdw reads packages only from 0.191, and then only beside the file that has the skeletons. So
 * this takes a unit out of the package again, as a .dwo file in memory, and shows libdw a copy of
 * the skeleton that names that file.
 */
#ifndef SW_OBJFILE_DWARF_PACKAGE_H
#define SW_OBJFILE_DWARF_PACKAGE_H

#include <elfutils/libdw.h>
#include <stdbool.h>

struct sw_dwarf_package;

/* Opens the package of an object or of its debug file. Both may be null. Null if there is none. */
struct sw_dwarf_package *sw_dwarf_package_open(const char *path, const char *debug_path);
void sw_dwarf_package_close(struct sw_dwarf_package *package);

/*
 * The root of a skeleton's unit, which lives as long as the package. All skeletons must be of one
 * file. False if the package lacks the unit, as one of another build does.
 */
bool sw_dwarf_package_unit(struct sw_dwarf_package *package, Dwarf_Die *skeleton, Dwarf_Die *root);

#endif
