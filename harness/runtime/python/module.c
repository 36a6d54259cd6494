/* The module _grantfence. Only worker.py and its helper import it. */
#include "harness/runtime/python/extension.h"

PyMODINIT_FUNC PyInit__grantfence(void);

PyMODINIT_FUNC PyInit__grantfence(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_grantfence", .m_size = -1};

    PyObject *module = PyModule_Create(&definition);
    if (module != NULL && (gf_python_add_lines(module) < 0 || gf_python_add_records(module) < 0 ||
                           gf_python_add_points(module) < 0 || gf_python_add_steps(module) < 0))
        Py_CLEAR(module);
    return module;
}
