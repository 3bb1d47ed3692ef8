; One arm builds towers of equal blocks on a table that has room for all of them.
(define (domain blocks)
  (:requirements :strips :typing)

  (:types block)

  (:predicates
    (on ?block - block ?base - block)
    (on-table ?block - block)
    (clear ?block - block) ; A block that is held is not clear, so none can be stacked on itself.
    (holding ?block - block)
    (hand-empty))

  (:action pick-up
    :parameters (?block - block)
    :precondition (and (hand-empty)
                       (on-table ?block)
                       (clear ?block))
    :effect (and (holding ?block)
                 (not (hand-empty))
                 (not (on-table ?block))
                 (not (clear ?block))))

  (:action put-down
    :parameters (?block - block)
    :precondition (holding ?block)
    :effect (and (on-table ?block)
                 (clear ?block)
                 (hand-empty)
                 (not (holding ?block))))

  (:action unstack
    :parameters (?block - block ?base - block)
    :precondition (and (hand-empty)
                       (on ?block ?base)
                       (clear ?block))
    :effect (and (holding ?block)
                 (clear ?base)
                 (not (hand-empty))
                 (not (on ?block ?base))
                 (not (clear ?block))))

  (:action stack
    :parameters (?block - block ?base - block)
    :precondition (and (holding ?block)
                       (clear ?base))
    :effect (and (on ?block ?base)
                 (clear ?block)
                 (hand-empty)
                 (not (holding ?block))
                 (not (clear ?base)))))
