// All that bk_resolve adds.
#include "../entries.cl"
#include "../groups.h"
#include "../list.h"
#include "../zones.h"
#if BK_HAS_DOUBLES
#include "../checks.h"
#include "../conjugate.h"
#include "../contacts.h"
#include "../failsafe.h"
#include "../jacobi.h"
#include "../outcome.h"
#include "../points.h"
#include "../proximity.h"
#include "../tethers.h"
#include "../zoning.h"
#endif

BK_ENTRIES(BK_RESPONSE_KERNELS)
