rollcall_library(protocol PUBLIC core)
rollcall_embed(protocol schemas.json)
