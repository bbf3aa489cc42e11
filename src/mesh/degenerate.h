/* Finding cells that are flat or folded. */
#ifndef HLG_MESH_DEGENERATE_H
#define HLG_MESH_DEGENERATE_H

#include "mesh/mesh.h"

/* Whether a cell is flat or folded. Either orientation will do, but not both within one cell. */
bool cell_is_degenerate(const element_type *type, const reference_element *reference,
                        const vector3 *corners);
/* Local. Fails if one of this rank's cells of that kind is. `path` starts the message. */
void mesh_check_cells(const hlg_mesh *mesh, element_kind kind, const char *path);

#endif
