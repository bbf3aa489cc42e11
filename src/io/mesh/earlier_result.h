/* Reading back the final temperatures that `heat` has written. */
#ifndef HLG_IO_MESH_EARLIER_RESULT_H
#define HLG_IO_MESH_EARLIER_RESULT_H

#include "mesh/mesh.h"

/* Returns whether the text ends as the name of such a file does. */
bool is_result_name(const char *text);
/* Collective. Sets temperatures[owned vertices]. Fails unless the result is for this mesh. */
hlg_status read_earlier_result(const hlg_mesh *mesh, const char *path, double *temperatures);

#endif
