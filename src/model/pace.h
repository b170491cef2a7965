#pragma once
#include "model/sched/pace.h" /*OLD*/
