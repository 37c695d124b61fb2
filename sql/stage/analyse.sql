-- Tells the planner how large the staged batch is. Sampling every column would cost more than it saves.
ANALYZE :labels (state, findings), :findings (number);
