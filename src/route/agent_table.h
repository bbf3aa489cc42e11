/* The table with a row for each agent. */
#ifndef HLG_ROUTE_AGENT_TABLE_H
#define HLG_ROUTE_AGENT_TABLE_H

#include "io/hdf5/file.h"
#include "route/private.h"

/* Collective. Writes the table's columns as the datasets of the group /agents. */
void agent_table_store(const hlg_route *route, const hdf5_file *file);

#endif
