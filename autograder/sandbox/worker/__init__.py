"""What runs in a worker, beside a student's code. It must never import anything that holds a solution or a key."""
