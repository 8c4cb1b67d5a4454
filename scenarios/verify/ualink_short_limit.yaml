# The replay limit runs out before a request can be answered. `verify` fails.
name: a UALink replay limit below the round trip
preset: ualink-800
phy: {delay: 370ns}
link: {arq: {timeout_flits: 50}}
