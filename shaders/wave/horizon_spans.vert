#version 330 core
#include "whole_viewport.glsl"
