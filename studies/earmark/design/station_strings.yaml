# A lab station, between two people
station_body: Welcome. Put on the headphones, and press Start when you are ready.
station_start: Start
