//! Loads BehaviorTree.CPP files and turns them into Ticktree trees.
